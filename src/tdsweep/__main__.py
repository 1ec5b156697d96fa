from tdsweep.cli import main

main()

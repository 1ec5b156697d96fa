"""Run a sweep from a checkout: python run.py -m algo=sarsa,qlearning alpha=0.1,0.5"""

from tdsweep.cli import main

if __name__ == "__main__":
    main()

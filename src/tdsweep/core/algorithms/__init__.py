"""One module an algorithm. Each defines ALGORITHM; a file in conf/algo/ names it as `rule`."""

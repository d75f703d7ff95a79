"""`python -m plantrack`."""

from plantrack.cli.main import main

if __name__ == "__main__":
    main()

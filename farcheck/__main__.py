"""`python -m farcheck`."""

from farcheck.cli import main

if __name__ == "__main__":
    main()

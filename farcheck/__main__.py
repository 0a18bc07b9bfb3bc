"""Makes `python -m farcheck` run the `farcheck` command."""

from farcheck.cli import main

if __name__ == "__main__":
    main()

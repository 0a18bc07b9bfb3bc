"""Call the implementation under test on one case, and write those calls out as Python."""

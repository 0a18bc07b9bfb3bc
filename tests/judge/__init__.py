"""An independent judge, which tests the checker's verdicts on generated statements by naive evaluation."""

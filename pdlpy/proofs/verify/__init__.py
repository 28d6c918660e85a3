"""`verify`: proves that a rewrite keeps the meaning of the program, or shows where it does not.

It executes a rule symbolically (`paths`), and has z3 check each path's obligation (`solving`). A
violation counts only once the real rewriter has shown it (`confirming`). `verdicts` runs all this.
"""

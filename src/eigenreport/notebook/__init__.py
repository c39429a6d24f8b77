"""`eigenreport.run` and `eigenreport.results`: the workflow, from Python."""

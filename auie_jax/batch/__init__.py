"""Files in, files out: the plan, the ledger, the workers and what each does to a file."""

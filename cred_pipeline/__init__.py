"""The machinery that runs packages and models, and produces the tables that `cred_utils` analyses."""

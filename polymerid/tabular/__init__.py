"""The benchmark studies: any table, declared in the config and run by one code path."""

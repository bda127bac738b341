"""Everything that shortens a build by taking from the other side's, or by leaving out tests."""

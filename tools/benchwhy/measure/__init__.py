"""Starting forks, giving them turns, and deciding which case gets the next pair."""

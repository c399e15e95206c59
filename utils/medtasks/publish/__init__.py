"""Results in the forms that others read: model cards, leaderboards, scorers, spreadsheets."""

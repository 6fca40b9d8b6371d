"""Dice, a game that only tests play. Roll for half the pot again; a 1 or a 2 loses it."""

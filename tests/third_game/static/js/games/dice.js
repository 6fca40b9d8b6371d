// Dice in the browser's check.

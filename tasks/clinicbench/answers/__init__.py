"""How each kind of answer is asked for, read and scored."""

"""The letter with which a step-by-step reply ends, which is a declaration like any other."""

from medtasks.replies.choice import read_choice as read_final_letter

__all__ = ["read_final_letter"]

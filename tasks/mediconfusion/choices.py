"""MediConfusion's two options."""

from medtasks.choices import Choosing

choosing_for = Choosing

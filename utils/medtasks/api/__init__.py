"""What `import medtasks` offers to programs."""

from eternego import progress, serve, tool


@tool(read_only=True)  # without read_only, her person is asked before it runs
def count_words(text: str):
    """Count the words in a text."""
    return f"{len(text.split())} words"


@tool  # plugin.json names it as a command's, so she never sees it
def greet(argument, persona):
    progress("One moment…")
    return f"Hello {argument or 'there'}, from {persona}'s plugin {{id}}."


serve()

"""The archive for an assistant, over the Model Context Protocol."""

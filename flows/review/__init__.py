"""The server behind `nightscribe open`."""

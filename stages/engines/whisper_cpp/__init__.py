"""whisper.cpp, through pywhispercpp: its weights, its binding and the tuned build."""

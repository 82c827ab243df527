"""Which model hears which language on this machine, and the engines that run them."""

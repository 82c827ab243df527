"""The CTranslate2 engine, for NVIDIA cards and for Linux without a compiler."""

"""The weekly retro: find what keeps going wrong, propose fixes, and judge whether they worked."""

"""What a script makes of the manual: the output that it quotes, its screenshots and the picture of the architecture."""

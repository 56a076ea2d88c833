"""SBCFormer as an ordinary PyTorch module, with the authors' tensor names."""

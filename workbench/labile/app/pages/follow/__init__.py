"""The page on which a class follows its teacher."""

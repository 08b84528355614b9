"""Testing text memories on contradictions, beside simpler stores."""

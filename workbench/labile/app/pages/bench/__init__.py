"""The Bench page. Most of its parts are in app/live, since other pages have them too."""

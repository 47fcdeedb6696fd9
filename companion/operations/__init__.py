"""Looking after an installation: backups, moving it, and finding what is wrong."""

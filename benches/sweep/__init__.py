"""Every public function and command, timed on generated logs beside its peers."""

"""One file for each maker's gear (`via`): its protocol and declaration. Each is found by itself."""

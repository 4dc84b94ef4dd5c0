#!/usr/bin/env node
// Installed nightly jobs name this file, so its path must stay.
require('../dist/cli.cjs')

//go:build race

package personatest

const racing = true

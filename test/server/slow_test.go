//go:build slow

package server_test

const isSlow = true

// Package cache keeps downloaded JSON in the user's cache folder. Nothing
// depends on it: an entry that is missing or damaged is fetched again.
package cache

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/kubetrue/kubetrue/internal/disk"
)

func path(shelf, key string) (string, error) {
	dir, err := os.UserCacheDir()
	return filepath.Join(dir, "kubetrue", shelf, fmt.Sprintf("%x.json", sha256.Sum256([]byte(key)))), err
}

// Read gives nil if there is no entry.
func Read(shelf, key string) (data []byte, age time.Duration) {
	name, err := path(shelf, key)
	if err != nil {
		return nil, 0
	}
	info, err := os.Stat(name)
	data, _ = disk.Read(name, disk.MaxSchemas)
	if err != nil || !json.Valid(data) {
		return nil, 0
	}
	return data, time.Since(info.ModTime())
}

// Write stores an entry if it can.
func Write(shelf, key string, data []byte) {
	if name, err := path(shelf, key); err == nil && os.MkdirAll(filepath.Dir(name), 0o700) == nil {
		_ = disk.Create(name, data, 0o600) // the next run downloads it again
	}
}

package disk

import (
	"os"
	"path/filepath"
	"strings"
)

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Absolute takes a path from an absolute folder.
func Absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// RealPath follows the links in an absolute path, if it leads anywhere.
func RealPath(abs string) string {
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	}
	return abs
}

// Contains reports whether an absolute path is a folder or lies below it, once links are followed.
func Contains(dir, path string) bool {
	return strings.HasPrefix(join(RealPath(path), ""), join(RealPath(dir), ""))
}

// IsBelow is Contains by the text of two clean paths alone.
func IsBelow(dir, path string) bool {
	rest, hasStart := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return hasStart && (rest == "" || rest[0] == filepath.Separator)
}

// join is filepath.Join for a clean folder and a plain name, and much faster.
func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator) + name
}

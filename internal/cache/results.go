package cache

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubetrue/kubetrue/internal/disk"
	"github.com/kubetrue/kubetrue/internal/parallel"
)

// Results lie in a few folders of equal size, so that a run has to look only at those that it has added to.
const (
	resultsFolder = "results"
	shards        = 32
	maxShard      = 16 << 20
	maxInMemory   = 32 << 20
)

// Mode is how a run uses the results of earlier ones.
type Mode uint8

const (
	// Use takes them, and leaves its own.
	Use Mode = iota
	// Off neither reads nor writes the cache folder.
	Off
	// Verify does the work anyway, and fails where that gives another result.
	Verify
)

// ErrStale is what Verify finds if a key lacks something that its work depends on.
var ErrStale = errors.New("the cache has another result than the work gives")

// Results has what dear work has given, by its key. It is safe for concurrent use, also by several processes.
// An entry is encrypted with its key, so only whoever has the inputs can read it, and any damage makes it a miss.
type Results struct {
	mode Mode
	// recent has the first entries of this run, by key.
	recent     sync.Map
	recentSize atomic.Int64
	// grown has the folders that were written to.
	grown parallel.Set[string]
}

// NewResults touches no file yet.
func NewResults(mode Mode) *Results { return &Results{mode: mode} }

// Work gives a result of plain data.
type Work[T any] struct {
	Key Key
	Do  func() (T, error)
	// Holds, if set, reports whether a result may serve in the place of the work.
	Holds func(T) bool
}

// Through gives the result that is kept, or else does the work. An error is never kept.
func (w Work[T]) Through(r *Results) (T, error) {
	holds := func(result T) bool { return w.Holds == nil || w.Holds(result) }
	kept, isHit := Get[T](r, w.Key)
	isHit = isHit && holds(kept)
	if isHit && !r.Verifies() {
		return kept, nil
	}

	result, err := w.Do()
	switch {
	case err != nil || !holds(result):
		return result, err
	case !isHit:
		return result, Put(r, w.Key, result)
	}
	data, err := encoded(result)
	if fresh, _ := decode[T](data); err == nil && !reflect.DeepEqual(kept, fresh) {
		err = fmt.Errorf("%w, for a %T", ErrStale, result)
	}
	return result, err
}

// Verifies reports whether all work is to be done, whatever is kept.
func (r *Results) Verifies() bool { return r.mode == Verify }

// Get gives what Put has kept of that type under a key.
func Get[T any](r *Results, key Key) (result T, isHit bool) { return decode[T](r.read(typed[T](key))) }

// Put fails only for what is no plain data.
func Put[T any](r *Results, key Key, result T) error {
	data, err := encoded(result)
	if err == nil {
		r.write(typed[T](key), data)
	}
	return err
}

func typed[T any](key Key) Key { return KeyOf([]string{reflect.TypeFor[T]().String(), string(key[:])}) }

func encoded[T any](result T) ([]byte, error) {
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(result)
	return data.Bytes(), err
}

func decode[T any](data []byte) (result T, isWhole bool) {
	isWhole = data != nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&result) == nil
	return result, isWhole
}

// entry is the place of a result on the disk. Its path says nothing of its seal.
type entry struct {
	path string
	seal cipher.AEAD
}

func (r *Results) entryOf(key Key) (e entry, isUsable bool) {
	if r.mode == Off {
		return e, false
	}
	dir, dirErr := Dir(resultsFolder)
	program, programErr := programKey()
	secret := KeyOf([]Key{program, key})
	name := KeyOf(secret)
	block, _ := aes.NewCipher(secret[:]) // the length is right
	seal, _ := cipher.NewGCMWithRandomNonce(block)
	path := filepath.Join(dir, fmt.Sprintf("%02x", name[0]%shards), fmt.Sprintf("%x", name[:16]))
	return entry{path, seal}, dirErr == nil && programErr == nil
}

// programKey hashes the start of the executable, where Go puts the hash of its whole build.
var programKey = sync.OnceValues(func() (Key, error) {
	path, err := os.Executable()
	if err != nil {
		return Key{}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return Key{}, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	start, err := io.ReadAll(io.LimitReader(file, 32<<10))
	build, _ := debug.ReadBuildInfo()
	return KeyOf([]string{string(start), fmt.Sprint(build)}), err
})

func (r *Results) read(key Key) []byte {
	if data, isRecent := r.recent.Load(key); isRecent {
		return data.([]byte)
	}
	e, isUsable := r.entryOf(key)
	if !isUsable {
		return nil
	}
	sealed, _ := disk.Read(e.path, maxShard) // what cannot be read has no seal
	data, err := e.seal.Open(sealed[:0], nil, sealed, nil)
	if err != nil {
		return nil
	}
	_ = os.Chtimes(e.path, time.Time{}, time.Now()) // at worst it is dropped early
	return data
}

// write need not be atomic, since half an entry is a miss. If it fails, the next run does the work again.
func (r *Results) write(key Key, data []byte) {
	if r.recentSize.Add(int64(len(data))) <= maxInMemory {
		r.recent.Store(key, data)
	}
	e, isUsable := r.entryOf(key)
	if !isUsable || len(data) > maxShard/2 {
		return
	}
	if dir := filepath.Dir(e.path); !r.grown.Has(dir) {
		_ = os.MkdirAll(dir, 0o700)
		r.grown.Add(dir)
	}
	_ = os.Remove(e.path)
	if file, err := os.OpenFile(e.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = file.Write(e.seal.Seal(nil, nil, data, nil))
		_ = file.Close()
	}
}

// Trim drops the results that have gone unused for longest, until the rest are within the limit.
func (r *Results) Trim() {
	parallel.Each(r.grown.Members(), func(dir *string) { trim(*dir, "*", maxShard) })
}

package cache

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Key is a hash of all that some work depends on.
type Key [sha256.Size]byte

// KeyOf hashes plain data with every field that it has, so that a new field cannot be forgotten.
func KeyOf[T any](data T) (key Key) {
	hash := sha256.New()
	out := bufio.NewWriterSize(hash, 1024)
	encode(out, reflect.ValueOf(data))
	_ = out.Flush() // a hash takes all
	hash.Sum(key[:0])
	return key
}

// encode writes no two values of one type alike. No encoding of the standard library promises that, and the same bytes in each run.
func encode(out *bufio.Writer, v reflect.Value) {
	number := func(n int64) { _, _ = out.Write(binary.AppendVarint(out.AvailableBuffer(), n)) }
	switch kind := v.Kind(); {
	case v.CanInt():
		number(v.Int())
	case v.CanUint():
		number(int64(v.Uint()))
	case kind == reflect.Bool:
		_, _ = fmt.Fprint(out, v.Bool())
	case kind == reflect.String:
		number(int64(v.Len()))
		_, _ = out.WriteString(v.String())
	case kind == reflect.Slice, kind == reflect.Array:
		number(int64(v.Len()))
		for i := range v.Len() {
			encode(out, v.Index(i))
		}
	case kind == reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, compareKeys)
		number(int64(len(keys)))
		for _, key := range keys {
			encode(out, key)
			encode(out, v.MapIndex(key))
		}
	case kind == reflect.Pointer && !v.IsNil():
		number(1)
		encode(out, v.Elem())
	case kind != reflect.Struct && v.IsNil():
		number(0)
	default:
		for i := range v.NumField() {
			encode(out, v.Field(i))
		}
	}
}

func compareKeys(a, b reflect.Value) int {
	if a.CanInt() {
		return int(a.Int() - b.Int())
	}
	return strings.Compare(a.String(), b.String())
}

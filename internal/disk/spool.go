package disk

import (
	"bytes"
	"io"
	"os"
)

// maxInMemory is where a spool moves to a file.
const maxInMemory = 1 << 20

// Spool keeps bytes of any length for reading again. The zero value is empty.
type Spool struct {
	memory []byte
	file   *os.File
	// start is where the bytes begin in a file that is only borrowed.
	start, size int64
	borrowed    bool
}

// InMemory gives a spool with a text.
func InMemory(text []byte) *Spool { return &Spool{memory: text, size: int64(len(text))} }

// Take fills an empty spool with the rest of a file. A regular one is read where it is.
func (s *Spool) Take(file *os.File) error {
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() && info.Size() > maxInMemory {
		start, err := file.Seek(0, io.SeekCurrent)
		*s = Spool{file: file, start: start, size: info.Size() - start, borrowed: true}
		return err
	}
	_, err = io.Copy(s, file)
	return err
}

func (s *Spool) Write(data []byte) (int, error) {
	s.size += int64(len(data))
	if s.file == nil && s.size <= maxInMemory {
		s.memory = append(s.memory, data...)
		return len(data), nil
	}
	if s.file == nil {
		var err error
		s.file, err = os.CreateTemp("", "kubetrue-*")
		if err != nil {
			return 0, err
		}
		// It may hold Secrets, so it loses its name at once. Windows refuses, and then Discard removes it.
		_ = os.Remove(s.file.Name())
		if _, err := s.file.Write(s.memory); err != nil {
			return 0, err
		}
		s.memory = nil
	}
	return s.file.Write(data)
}

// Reader reads from the start.
func (s *Spool) Reader() io.Reader {
	if s.file == nil {
		return bytes.NewReader(s.memory)
	}
	return io.NewSectionReader(s.file, s.start, s.size)
}

// Discard gives up the bytes.
func (s *Spool) Discard() {
	if s == nil {
		return
	}
	if s.file != nil && !s.borrowed {
		_ = s.file.Close() // nothing in it is needed
		_ = os.Remove(s.file.Name())
	}
	*s = Spool{}
}

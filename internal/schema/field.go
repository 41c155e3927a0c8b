package schema

import "math/bits"

// Field finds a field by its exact name. It is on the hot path.
func (t *Type) Field(name string) *Field {
	if t.slots == nil {
		for i := range t.Fields {
			if t.Fields[i].Name == name {
				return &t.Fields[i]
			}
		}
		return nil
	}
	mask := uint32(len(t.slots) - 1)
	for slot := t.hash(name); ; slot++ {
		if field := t.slots[slot&mask]; field == nil || field.Name == name {
			return field
		}
	}
}

// indexFields builds an open hash table that is at most half full. A few fields are faster to scan.
func (t *Type) indexFields() {
	if len(t.Fields) <= 4 {
		return
	}
	t.slots = make([]*Field, 2<<bits.Len(uint(len(t.Fields))))
	mask := uint32(len(t.slots) - 1)
	for i := range t.Fields {
		slot := t.hash(t.Fields[i].Name)
		for t.slots[slot&mask] != nil {
			slot++
		}
		t.slots[slot&mask] = &t.Fields[i]
	}
}

// hash reads three bytes of a name, or all of it in an object so large that clashes would add up.
func (t *Type) hash(name string) uint32 {
	const golden = 0x9e3779b1
	size := len(name)
	hash := uint32(size)
	if len(t.Fields) > 128 {
		for i := range size {
			hash = (hash ^ uint32(name[i])) * golden
		}
	} else if size > 0 {
		hash = (hash | uint32(name[0])<<8 | uint32(name[size/2])<<16 | uint32(name[size-1])<<24) * golden
	}
	return hash >> bits.LeadingZeros32(uint32(len(t.slots)-1)) // a product's best bits are its highest
}

package hdf5

import "fmt"

// Attributes returns the small named datasets that are attached to an object.
func (o *Object) Attributes() (map[string]*Dataset, error) {
	stored, err := o.compactOrDense(msgAttribute)
	if err != nil {
		return nil, o.f.blame(err)
	}
	attributes := make(map[string]*Dataset, len(stored))
	for _, m := range stored {
		b := o.f.body(m, "attribute")
		name, d := parseAttribute(b)
		if b.err != nil {
			return nil, o.f.blame(b.err)
		}
		attributes[name] = d
	}
	return attributes, nil
}

// Attribute returns one attribute, or an error that matches ErrNotFound.
func (o *Object) Attribute(name string) (*Dataset, error) {
	attributes, err := o.Attributes()
	if err == nil && attributes[name] == nil {
		err = fmt.Errorf("%w %q", ErrNotFound, name)
	}
	return attributes[name], err
}

func parseAttribute(b *fields) (string, *Dataset) {
	const sharedType, sharedSpace = 1, 2
	version, flags := b.byte(), b.byte()
	nameSize, typeSize, spaceSize := b.int(2), b.int(2), b.int(2)
	b.require(1 <= version && version <= 3)
	if version == 3 {
		b.skip(1)
	}
	part := func(kind, size, sharedIf int) *fields {
		m := message{kind: kind, data: b.bytes(size)}
		if version == 1 {
			b.align(0)
		} else if flags&sharedIf != 0 {
			m.flags = flagShared
		}
		return b.f.body(m, b.what)
	}
	name := part(0, nameSize, 0).name()
	d, err := b.f.newDataset(part(msgDatatype, typeSize, sharedType), part(msgDataspace, spaceSize, sharedSpace))
	if b.fail(err); b.err != nil {
		return "", nil
	}
	d.storage = inMemory(b.rest())
	return name, d
}

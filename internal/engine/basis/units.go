package basis

// With returns the same change of coordinates for an unknown of so many units.
func (b *Basis) With(units int) *Basis {
	other := *b
	other.units, other.Design = units, b.Design.With(units, b.Design.Group())
	return &other
}

package design

// Row sets dst, of length Len, to the real row that gives component c of this
// process's block m. Without stored rows it costs a product with the adjoint.
func (d *Design) Row(dst []float64, m, c int) {
	parts, units := d.shape.Parts(), d.cfg.Units
	r, unit, part := m*d.cfg.Group+c/d.vectors(), c%d.vectors()/parts, c%parts
	if d.stored == nil {
		u := grow(&d.pass.basis, d.Rows()*d.Width())
		u[m*d.Width()+c] = 1
		d.adjointOpaque(dst[:d.Len()], u)
		u[m*d.Width()+c] = 0
		return
	}
	row := d.prepare().shards[0].stored.View(r, grow(&d.pass.unitIn, d.shape.RealCols()))
	if d.vectors() == 1 {
		copy(dst, row)
		return
	}
	clear(dst[:d.Len()])
	for j := 0; j < len(row); j += parts {
		at := j*units + unit*parts
		switch {
		case parts == 1:
			dst[at] = row[j]
		case part == 0:
			dst[at], dst[at+1] = row[j], -row[j+1]
		default:
			dst[at], dst[at+1] = row[j+1], row[j]
		}
	}
}

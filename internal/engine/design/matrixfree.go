package design

import (
	"github.com/anchored/anchored/internal/num/parallel"
	"github.com/anchored/anchored/internal/operator/matrix"
)

// isOpaque reports whether the operator can only be applied whole.
func (d *Design) isOpaque() bool {
	if d.stored != nil {
		return false
	}
	return d.framed == nil || d.cfg.Units > 1 || d.shape.Rows/d.framed.Frames()%d.cfg.Group != 0
}

func (d *Design) shardFrames() {
	p, frames := &d.pass, d.framed.Frames()
	frameRows := d.Rows() / frames
	d.cut(4 * rowWork * d.Rows() * d.Width())
	p.shards = p.shards[:min(len(p.shards), frames)]
	for i := range p.shards {
		s := &p.shards[i]
		first, last := parallel.Split(frames, len(p.shards), i)
		s.lo, s.hi = first*frameRows, last*frameRows
		s.worker = d.framed.NewWorker(d.cfg.Threads / len(p.shards))
		grow(&s.z, frameRows*d.Width())
		grow(&s.grad, d.Len())
	}
	p.runShard = d.runFrames
}

func (d *Design) runFrames(i int) {
	p := &d.pass
	s := &p.shards[i]
	frameRows := len(s.z) / d.Width()
	if p.adjoint {
		clear(s.grad)
	}
	bracketed, _ := s.worker.(matrix.Bracketed)
	if bracketed != nil && p.x != nil {
		bracketed.BeginPass(p.x)
	}
	for lo := s.lo; lo < s.hi; lo += frameRows {
		if p.x != nil {
			s.worker.ApplyFrame(s.z, p.x, lo/frameRows)
		}
		d.visit(lo, s.z, s.sums)
		if p.adjoint {
			s.worker.AddAdjointFrame(s.grad, s.z, lo/frameRows)
		}
	}
	if bracketed != nil && p.adjoint {
		bracketed.EndPass(s.grad)
	}
}

func (d *Design) shardOpaque() {
	p, width := &d.pass, d.Width()
	d.cut(0)
	grow(&p.whole, d.Rows()*width)
	p.runShard = func(i int) {
		s := &p.shards[i]
		d.visit(s.lo, p.whole[s.lo*width:s.hi*width], s.sums)
	}
}

func (d *Design) applyOpaque(z, x []float64) { d.byUnits(z, x[:d.Len()], false) }

func (d *Design) adjointOpaque(x, u []float64) { d.byUnits(x, u, true) }

// byUnits multiplies each column of src by the operator or its adjoint.
func (d *Design) byUnits(dst, src []float64, adjoint bool) {
	units, parts := d.cfg.Units, d.shape.Parts()
	if units == 1 {
		d.multiply(dst, src, adjoint)
		return
	}
	in, out := grow(&d.pass.unitIn, len(src)/units), grow(&d.pass.unitOut, len(dst)/units)
	for k := range units {
		for i := 0; i < len(in); i += parts {
			copy(in[i:i+parts], src[i*units+k*parts:])
		}
		d.multiply(out, in, adjoint)
		for i := 0; i < len(out); i += parts {
			copy(dst[i*units+k*parts:], out[i:i+parts])
		}
	}
}

// multiply keeps the promise that a user's operator never runs twice at once.
func (s *source) multiply(dst, src []float64, adjoint bool) {
	s.opInUse.Lock()
	defer s.opInUse.Unlock()
	if adjoint {
		s.op.Adjoint(dst, src)
	} else {
		s.op.Apply(dst, src)
	}
}

package cli

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

const (
	// barDelay keeps quick work free of a bar, and of its cost.
	barDelay = 400 * time.Millisecond
	barSteps = 1000
	barWidth = 22
)

// progressBar shows long work on a terminal. One goroutine at a time may use it.
type progressBar struct {
	out       io.Writer
	began     time.Time
	caption   atomic.Value
	container *mpb.Progress
	bar       *mpb.Bar
}

// terminalWidth returns the columns of w, or 0 if it is no terminal.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return max(width, 0)
}

// update sets the fraction that is done, and the text beside the bar.
func (p *progressBar) update(fraction float64, caption string) {
	if time.Since(p.began) < barDelay {
		return
	}
	p.caption.Store(caption)
	if p.bar == nil {
		p.container = mpb.New(mpb.WithOutput(p.out))
		p.bar = p.container.AddBar(barSteps, mpb.BarWidth(barWidth),
			mpb.PrependDecorators(decor.NewElapsed(decor.ET_STYLE_MMSS, p.began)),
			mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return fmt.Sprint(p.caption.Load()) })))
	}
	// A full bar would end by itself, although another stage may follow.
	p.bar.SetCurrent(int64(min(max(fraction, 0)*barSteps, barSteps-1)))
}

// remove clears the bar from the screen.
func (p *progressBar) remove() {
	if p.bar != nil {
		p.bar.Abort(true)
		p.container.Wait()
		p.bar = nil
	}
}

package cli

import (
	"fmt"
	"io"
	"math"
	"os"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/anchored/anchored"
	"github.com/anchored/anchored/internal/model/monitor"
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

// newProgressBar returns nil, on which the methods do nothing, unless standard
// error is a terminal.
func (a *app) newProgressBar() *progressBar {
	if terminalWidth(a.stderr) == 0 {
		return nil
	}
	return &progressBar{out: a.stderr, began: time.Now()}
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
	if p == nil || time.Since(p.began) < barDelay {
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
	if p != nil && p.bar != nil {
		p.bar.Abort(true)
		p.container.Wait()
	}
}

// showProgress has a bar follow the library's work, and returns the function
// that removes it. With one problem the bar fills as the residual falls to the
// tolerance, in digits.
func (t *task) showProgress() (remove func()) {
	bar := t.newProgressBar()
	if bar == nil {
		return func() {}
	}
	tol := t.options.Tol
	if tol == 0 {
		tol = monitor.DefaultTol
	}
	column, fraction := 0, 0.0
	t.watch(func(p anchored.Progress) {
		if problems := t.problems(); problems > 1 {
			column = max(column, p.Column)
			bar.update(float64(column)/float64(problems), fmt.Sprintf("problem %d of %d", column+1, problems))
			return
		}
		caption := fmt.Sprintf("%s, step %d", p.Stage, p.Iteration)
		if p.Residual > 0 && isFinite(p.Residual) {
			fraction = math.Log(p.Residual) / math.Log(tol)
			caption += fmt.Sprintf(", residual %.1e", p.Residual)
		}
		bar.update(fraction, caption)
	})
	return bar.remove
}

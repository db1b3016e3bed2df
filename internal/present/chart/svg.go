package chart

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/color"
	"image/png"
)

type svgCanvas struct {
	bytes.Buffer
	err error
}

func newSVG(width, height float64) *svgCanvas {
	c := &svgCanvas{}
	fmt.Fprintf(c, `<?xml version="1.0" encoding="UTF-8"?>
<svg width="%[1]gpt" height="%[2]gpt" viewBox="0 0 %[1]g %[2]g" xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink">
<rect width="%[1]g" height="%[2]g" fill="#fff"/>
<g font-family="Arial,sans-serif" stroke-linejoin="round">
`, width, height)
	return c
}

func hex(c color.NRGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }

func (p pen) attributes() string {
	if p.width == 0 {
		return fmt.Sprintf(`fill="%s"`, hex(p.paint))
	}
	stroke := fmt.Sprintf(`fill="none" stroke="%s" stroke-width="%g"`, hex(p.paint), p.width)
	if p.dashed {
		stroke += fmt.Sprintf(` stroke-dasharray="%d,%d"`, dashLength, dashGap)
	}
	return stroke
}

func (c *svgCanvas) line(p pen, points ...point) {
	fmt.Fprintf(c, `<path %s d="M`, p.attributes())
	for _, at := range points {
		fmt.Fprintf(c, " %.2f,%.2f", at.x, at.y)
	}
	c.WriteString("\"/>\n")
}

func (c *svgCanvas) dots(p pen, radius float64, centres []point) {
	fmt.Fprintf(c, `<g %s>`, p.attributes())
	for _, at := range centres {
		fmt.Fprintf(c, `<circle cx="%.2f" cy="%.2f" r="%.3g"/>`, at.x, at.y, radius)
	}
	c.WriteString("</g>\n")
}

func (c *svgCanvas) write(l label, at point) {
	turn := ""
	if l.upward {
		turn = fmt.Sprintf(` transform="rotate(-90 %.2f %.2f)"`, at.x, at.y)
	}
	fmt.Fprintf(c, "<text x=\"%.2f\" y=\"%.2f\" font-size=\"%g\" text-anchor=\"%s\"%s>%s</text>\n",
		at.x, at.y+baseline*l.size, l.size, []string{"start", "middle", "end"}[int(2*l.anchor)], turn, html.EscapeString(l.text))
}

func (c *svgCanvas) picture(r rect, m image.Image) {
	var packed bytes.Buffer
	c.err = cmp.Or(c.err, png.Encode(&packed, m))
	fmt.Fprintf(c, `<image x="%.2f" y="%.2f" width="%.2f" height="%.2f" preserveAspectRatio="none" xlink:href="data:image/png;base64,%s"/>`+"\n",
		r.left, r.top, r.width(), r.height(), base64.StdEncoding.EncodeToString(packed.Bytes()))
}

func (c *svgCanvas) encode() ([]byte, error) { return append(c.Bytes(), "</g>\n</svg>\n"...), c.err }

package pdftext

import "math"

type point struct{ x, y float64 }

func (p point) minus(q point) point { return point{p.x - q.x, p.y - q.y} }

func (p point) length() float64 { return math.Hypot(p.x, p.y) }

func (p point) dot(q point) float64 { return p.x*q.x + p.y*q.y }

func (p point) cross(q point) float64 { return p.x*q.y - p.y*q.x }

// A matrix is a transformation of the plane, in the order in which PDF writes one.
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func (m matrix) at(x, y float64) point { return point{x*m[0] + y*m[2] + m[4], x*m[1] + y*m[3] + m[5]} }

// then returns the transformation that applies m and then n.
func (m matrix) then(n matrix) matrix {
	origin := n.at(m[4], m[5])
	return matrix{m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3], m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3], origin.x, origin.y}
}

func (m matrix) rectangle(x, y, width, height float64) []point {
	return []point{m.at(x, y), m.at(x+width, y), m.at(x+width, y+height), m.at(x, y+height)}
}

// A shape is an area of the page. Its curves are taken as straight lines through their control points.
type shape struct {
	outlines  [][]point
	evenOdd   bool
	low, high point  // the corners of the box around it
	within    *shape // what clips it, if anything
}

func newShape(within *shape, evenOdd bool, outlines ...[]point) *shape {
	s := &shape{outlines, evenOdd, point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}, within}
	for _, outline := range outlines {
		for _, p := range outline {
			s.low = point{min(s.low.x, p.x), min(s.low.y, p.y)}
			s.high = point{max(s.high.x, p.x), max(s.high.y, p.y)}
		}
	}
	return s
}

// holds reports whether p is inside the shape and all that clips it. A nil shape is the whole plane.
func (s *shape) holds(p point) bool {
	for ; s != nil; s = s.within {
		if p.x < s.low.x || p.x > s.high.x || p.y < s.low.y || p.y > s.high.y {
			return false
		}
		turns := s.winding(p)
		if turns == 0 || s.evenOdd && turns%2 == 0 {
			return false
		}
	}
	return true
}

// winding returns how often the outlines go round p.
func (s *shape) winding(p point) (turns int) {
	for _, outline := range s.outlines {
		for i, a := range outline {
			b := outline[(i+1)%len(outline)]
			side := b.minus(a).cross(p.minus(a))
			if a.y <= p.y && p.y < b.y && side > 0 {
				turns++
			} else if b.y <= p.y && p.y < a.y && side < 0 {
				turns--
			}
		}
	}
	return turns
}

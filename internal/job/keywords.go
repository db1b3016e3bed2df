package job

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/anchored/anchored/internal/model/catalog"
	"github.com/anchored/anchored/internal/model/loss"
)

// Keywords puts a message, which is written in the command line's terms, in Python's:
// "add --model abs" becomes "add model='abs'". It adds nothing that JSON or HTML would escape.
func Keywords(message string) string {
	if !strings.Contains(message, "--") && !strings.Contains(message, "`") && !strings.Contains(message, "'anchored ") {
		return message
	}
	s := spelling()
	message = s.command.ReplaceAllString(s.help.ReplaceAllString(s.usage.ReplaceAllString(message, "a data frame or its file, with --target COLUMN"), "See help(anchored.$1)"), "anchored.$1")
	return s.phrases.Replace(s.flag.ReplaceAllStringFunc(message, s.keyword))
}

type speller struct {
	flag, placeholder, help, command, usage *regexp.Regexp
	phrases                                 *strings.Replacer
	types                                   map[string]Type
	words                                   []string
}

var spelling = sync.OnceValue(func() speller {
	s := speller{
		// A flag, with the next word in case that is its value.
		flag:        regexp.MustCompile("--([a-z][a-z0-9-]*)(?: (`\\w+`|\\w+(?:[.:,]\\w+|e-\\d+)*))?"),
		placeholder: regexp.MustCompile(`^[A-Z][A-Zx]*(\.\w+)?$`),
		help:        regexp.MustCompile(`Run 'anchored (\w+) --help'`),
		command:     regexp.MustCompile(`'anchored (\w+)(?: --save)?'`),
		usage:       regexp.MustCompile(`TABLE --target COLUMN|name its file, as in 'anchored \w+ data.csv --target y'`),
		phrases: strings.NewReplacer("the flag", "the keyword", "=... obs=", "=... and obs=", "the design `design`", "`design`", "the observations `obs` have", "`obs` has",
			"the table `table`", "`table`", "save it with", "give it with", "save them with", "give them with"),
		types: map[string]Type{},
		words: slices.Concat(catalog.Names(), loss.Names[:], []string{"none", "first", "last"}),
	}
	for _, c := range Commands() {
		for _, o := range c.Options {
			if !o.Positional {
				s.types[o.Name] = o.Type
			}
		}
	}
	return s
})

func (s speller) keyword(match string) string {
	flag, next, _ := strings.Cut(match, " ")
	kind, known := s.types[flag[2:]]
	name, rest := strings.ReplaceAll(flag[2:], "-", "_"), match[len(flag):]
	_, notNumber := strconv.ParseFloat(next, 64)
	switch {
	case flag == "--json":
		return "the result" + rest
	case !known:
		return match
	case kind == Bool && next != "cannot":
		return name + "=True" + rest
	case next == "`"+name+"`":
		return next
	case notNumber == nil:
		return name + "=" + next
	case s.placeholder.MatchString(next):
		return name + "=..."
	case slices.Contains(s.words, next) || strings.ContainsAny(next, ".:0123456789"):
		return name + "='" + next + "'"
	}
	return "`" + name + "`" + rest
}

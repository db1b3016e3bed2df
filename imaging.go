package anchored

import "github.com/anchored/anchored/internal/fit/retrieve"

func init() { autoRecipes = append(autoRecipes, retrieve.Anchor) }

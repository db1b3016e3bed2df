package anchored

import "github.com/anchored/anchored/internal/retrieve"

func init() { autoRecipes = append(autoRecipes, retrieve.Anchor) }

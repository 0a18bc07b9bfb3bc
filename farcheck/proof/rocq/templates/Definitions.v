(* All that a statement uses beyond the standard library and Coquelicot's Derive, ex_derive and RInt.
   Every number is real. An index is a whole real number, and counts from 0. *)
Require Export Reals.
Require Import ClassicalEpsilon.
Require Coquelicot.Derive Coquelicot.RInt.
Notation Derive := Derive.Derive.
Notation ex_derive := (@Derive.ex_derive Hierarchy.R_AbsRing Hierarchy.R_NormedModule).
Global Open Scope R_scope.

Definition whole x := exists k : Z, x = IZR k.
Definition each n (P : R -> Prop) := forall i, whole i -> 0 <= i < n -> P i.
Definition some n (P : R -> Prop) := exists i, whole i /\ 0 <= i < n /\ P i.
Definition when (P : Prop) (a b : R) := if excluded_middle_informative P then a else b.
(* Something with the property P, if there is any. *)
Definition the {A} (default : A) (P : A -> Prop) := epsilon (inhabits default) P.

(* count n is the number of indices below n. *)
Definition count n := Z.to_nat (- Int_part (- n)).
Fixpoint sum_first k (f : R -> R) := match k with O => 0 | S j => sum_first j f + f (INR j) end.
Definition sum n f := sum_first (count n) f.
Definition sum_from first last f := sum (last - first + 1) (fun i => f (i + first)).
Definition minimum n (f : R -> R) := the 0 (fun m => some n (fun i => m = f i) /\ each n (fun i => m <= f i)).

Definition power b e := when (0 < b) (exp (e * ln b)) 0.
Definition root k x := power x (/ INR k) - (if Nat.odd k then power (- x) (/ INR k) else 0).
Definition whole_power b k := powerRZ b (Int_part k).
Definition floor x := IZR (Int_part x).
Definition ceil x := - floor (- x).
Definition sign x := when (0 < x) 1 (when (x < 0) (-1) 0).
Definition relu x := Rmax x 0.
Definition softplus x := ln (exp x + 1).
Definition sigmoid x := 1 / (1 + exp (- x)).
Definition Phi x := 1 / 2 + @RInt.RInt Hierarchy.R_CompleteNormedModule (fun t => exp (- t ^ 2 / 2) / sqrt (PI * 2)) 0 x.
Definition erf x := Phi (sqrt 2 * x) * 2 - 1.

(* Limits are taken at +oo. *)
Definition eventually (P : R -> Prop) := exists start, forall x, start < x -> P x.
Definition approaches f l := forall margin, 0 < margin -> eventually (fun x => Rabs (f x - l) < margin).
Definition converges f := exists l, approaches f l.
Definition limit f := the 0 (approaches f).
Definition tends f l := converges f /\ limit f = l.
Definition diverges (f : R -> R) := forall bound, eventually (fun x => bound < f x).

(* A matrix is a function of its row and column. An operation is told the sizes that it runs over. *)
Definition matrix := R -> R -> R.
Definition column (x : R -> R) : matrix := fun i _ => x i.
Definition identity : matrix := fun i j => when (i = j) 1 0.
Definition transpose (A : matrix) : matrix := fun i j => A j i.
Definition scale c (A : matrix) : matrix := fun i j => c * A i j.
Definition plus (A B : matrix) : matrix := fun i j => A i j + B i j.
Definition times n (A B : matrix) : matrix := fun i j => sum n (fun k => A i k * B k j).
Definition outer (A B : matrix) : matrix := fun i j => A i 0 * B 0 j.
Definition trace n (A : matrix) := sum n (fun i => A i i).
Definition equal m n (A B : matrix) := each m (fun i => each n (fun j => A i j = B i j)).
Definition form n (A : matrix) y := sum n (fun i => y i * sum n (fun j => A i j * y j)).
Definition semidefinite n A := equal n n A (transpose A) /\ forall y, 0 <= form n A y.
Definition definite n A :=
  equal n n A (transpose A) /\ forall y, 0 < sum n (fun i => y i * y i) -> 0 < form n A y.
Definition inverse n (A : matrix) : matrix := fun i j =>
  the (fun _ => 0) (fun x => each n (fun k => sum n (fun l => A k l * x l) = identity k j)) i.

(* Integrals get no meaning here. A theorem holds for every meaning that makes its premises true. *)
Definition point := R -> R.
Class Integrals := {
  integral : R -> (point -> R) -> R; has_integral : R -> (point -> R) -> Prop;
  expect : R -> (point -> R) -> R; has_expect : R -> (point -> R) -> Prop }.

(* Only claims about determinants, eigenvalues or unknown functions need the rest. *)
Fixpoint by_minors k (A : matrix) := match k with O => 1 | S l => sum_first k (fun c =>
  whole_power (-1) c * A 0 c * by_minors l (fun i j => A (i + 1) (when (j < c) j (j + 1)))) end.
Definition determinant n := by_minors (count n).
Definition lambda_max n A := let unit y := sum n (fun i => y i * y i) = 1 in
  the 0 (fun m => (exists y, unit y /\ form n A y = m) /\ forall y, unit y -> form n A y <= m).

(* A point of R^n has n coordinates, and then zeros. *)
Definition point_of n (x : R -> R) : point := fun i => when (whole i /\ 0 <= i < n) (x i) 0.
Section FunctionOfAPoint.
  Context (n : R) (f : point -> R).
  Let F x := f (point_of n x).
  Let distance x y := sqrt (sum n (fun i => (x i - y i) ^ 2)).
  Definition gradient x i := Derive (fun t => F (fun j => x j + t * identity j i)) 0.
  Definition differentiable := forall x margin, 0 < margin -> exists r, 0 < r /\ forall y, distance x y < r ->
    Rabs (F y - F x - sum n (fun i => gradient x i * (y i - x i))) <= margin * distance x y.
  Definition convex mu := forall x y t, 0 <= t <= 1 ->
    F (fun i => t * x i + (1 - t) * y i) <= t * F x + (1 - t) * F y - mu / 2 * t * (1 - t) * distance x y ^ 2.
  Definition lipschitz G := forall x y, Rabs (F x - F y) <= G * distance x y.
  Definition smooth L := differentiable /\ forall x y, distance (gradient x) (gradient y) <= L * distance x y.
End FunctionOfAPoint.
